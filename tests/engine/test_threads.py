"""ThreadSanitizer sees no race in the engine or a driver, with four threads on the real targets."""

import subprocess

import pytest
from support import BUILD, ROOT, Run, bundled_cases, run_arguments, spread

pytestmark = pytest.mark.long

FOLDER = BUILD / "thread"
CASES = {"http": 1000, "smtp": 300, "dns": 300, "bgp": 40, "quic": 100}


@pytest.fixture(scope="module")
def program():
    options = ["-GNinja", "-DCORNERCASE_SANITIZE=thread", "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g"]
    subprocess.run(["cmake", "-S", ROOT, "-B", FOLDER, *options], check=True)
    subprocess.run(["cmake", "--build", FOLDER, "--target", "program"], check=True)
    assert b"__tsan_init" in (FOLDER / "cornercase").read_bytes()
    # GCC 12's runtime cannot place its shadow memory under newer kernels' wider randomisation.
    return ["setarch", "--addr-no-randomize", FOLDER / "cornercase"]


@pytest.mark.parametrize("driver", CASES)
def test_four_threads_do_not_race(program, tmp_path, driver):
    cases = spread(bundled_cases(driver, with_blanks=True), CASES[driver])
    arguments = run_arguments(tmp_path, cases, "--jobs", 4)
    done = subprocess.run([*program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and "ThreadSanitizer" not in done.stderr, done.stderr[:6000]
    finished = Run(tmp_path / "run")
    assert len(finished.record["targets"]) > 1 and finished.anomalies
