import os

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Or JAX takes most of the GPU's memory.
os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", "build/hypothesis")

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("kinds")

from kinds import Kind, library, need_device, need_gpu  # noqa: E402

# Every run draws the same examples, unless --hypothesis-profile=explore asks for new ones.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.register_profile("explore", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile("seeded")

WRITABLE = ["numpy-cpu", "torch-cpu", "torch-cuda", "cupy-cuda", "array_api_strict-cpu"]


@pytest.fixture(params=[*WRITABLE, "jax-cpu", "jax-cuda"])
def kind(request):
    return Kind(*request.param.split("-"))


@pytest.fixture(params=WRITABLE)
def writable_kind(request):
    return Kind(*request.param.split("-"))


@pytest.fixture(params=["cpu", "cuda", "sim"])
def device(request):
    need_device(request.param)
    return request.param


@pytest.fixture
def torch():
    return library("torch")


@pytest.fixture
def gpu():
    need_gpu()
