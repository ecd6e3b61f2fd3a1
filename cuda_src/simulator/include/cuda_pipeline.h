// The primitives are all that the simulator has of pipelines.
#include "cuda_pipeline_primitives.h"
