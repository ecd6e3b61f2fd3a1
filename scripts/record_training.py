"""Records, on a GPU, the training run that lesson 22 shows to readers who have none."""

from course_lib import gpt
from course_lib.gpt.records import Recording
from course_lib.toolchain import selection

LESSON = "22_language_model"
CONFIG, STEPS, PROMPT, CHARACTERS = gpt.MEDIUM, 1500, "__global__ void ", 600


def record() -> None:
    if selection.active_gpu() is None:
        raise SystemExit("A recording needs a GPU.")
    model = gpt.GPT(CONFIG)
    run = gpt.train(model, gpt.course_text(), STEPS)
    profile = gpt.profile(model)
    model.use("matmul", "coalesced")
    Recording(run, profile, gpt.profile(model), model.write(PROMPT, CHARACTERS)).save()


if __name__ == "__main__":
    record()
