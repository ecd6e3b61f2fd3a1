"""Static pictures, which show the same in Colab, JupyterLab and on GitHub."""
