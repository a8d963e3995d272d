"""Every method of every study, in CPU time: beside the lecture's simulation, and the first release.

Run as a script, it times the calls named on standard input with whichever rbhelpers is on the path.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from against_peers import simulate_as_in_lecture
from measuring import format_duration, print_header, print_row
from scipy import stats

import rbhelpers as rb

BASELINE = "e19d7c9"
# The greatest cost of a method, in lecture simulations, at each sample size.
LIMITS = {60: 3, 1000: 10}
TIMEOUT_SECONDS = 12

# Each study, with its data, as Python over n and the inputs a, b (shapes) and p (a proportion).
STUDIES = {
    "Binomial, beta": ("rb.Binomial(n, stats.beta(a, b))", "count=round(n * p)"),
    "Binomial, truncated normal": (
        "rb.Binomial(n, stats.truncnorm(-2, 3, 0.4, 0.2))",
        "count=round(n * p)",
    ),
    "LocationNormal, normal": ("rb.LocationNormal(n, 0.5, stats.norm(0, a / 4))", "mean=p"),
    "LocationNormal, t": ("rb.LocationNormal(n, 1, stats.t(1 + a))", "mean=p"),
    "Poisson, gamma": ("rb.Poisson(n, stats.gamma(a, scale=0.2))", "count=round(n * p)"),
    "Poisson, lognormal": ("rb.Poisson(n, stats.lognorm(a / 3, scale=p))", "count=round(n * p)"),
    "Normal": ("rb.Normal(n, rb.NormalInverseGamma(0, 1, a, b))", "mean=p, sd=1"),
    "Normal, effect size": (
        "rb.Normal(n, rb.NormalInverseGamma(p, 1, a, b), interest='effect_size')",
        "mean=p, sd=1",
    ),
    "TwoProportions": (
        "rb.TwoProportions(n, stats.beta(a, b))",
        "counts=(round(n * p), n // 4)",
    ),
    "TwoProportions, risk ratio": (
        "rb.TwoProportions(n, stats.beta(a, b), 'risk_ratio')",
        "counts=(round(n * p), n // 4)",
    ),
    "TwoMeans": (
        "rb.TwoMeans(n, rb.NormalInverseGamma(0, 1, a, b))",
        "*np.random.default_rng(n).normal([[p], [0]], 1, (2, n))",
    ),
    "TwoRates": (
        "rb.TwoRates(n, stats.gamma(a, scale=0.2))",
        "counts=(round(n * p), n // 2)",
    ),
}
DELTA_FACTORS = {"Normal": 4, "Normal, effect size": 4, "TwoProportions, risk ratio": 4}
METHODS = {
    "assess": "{result}.assess(p).strength",
    "plausible_region": "{result}.plausible_region()",
    "credible_region": "{result}.credible_region(kind='hpd')",
    "bayes_factor": "{result}.bayes_factor((p, 1))",
    "bayes_estimate": "{result}.bayes_estimate(lambda x, theta: abs(x - theta) ** 3)",
    "check_prior": "{result}.check_prior()",
    "summary": "{result}.summary(p)",
    "predictive": "{result}.predictive(5)",
    "robustness": "{result}.robustness((p, 1), 0.1)",
    "discretized": "{result}.discretized(delta / 4).plausible_region()",
    "hypothesis_bias": "{study}.hypothesis_bias(p, delta)",
    "hypothesis_bias, cells": "{study}.hypothesis_bias(p, delta, delta / 4)",
    "estimation_bias": "{study}.estimation_bias(delta)",
    "estimation_bias, cells": "{study}.estimation_bias(delta, delta / 2)",
    "simulate_hypothesis_bias": "{study}.simulate_hypothesis_bias(p, delta)",
    "simulate_estimation_bias": "{study}.simulate_estimation_bias(delta)",
    "sample_size": "{study}.sample_size(p, delta=delta)",
    "sample_size, cells": "{study}.sample_size(p, delta=delta, cell_width=delta / 4)",
    "sample_size, estimation": "{study}.sample_size(delta=2 * delta, against=0.2, in_favor=0.2)",
    "sample_size, estimation, cells": (
        "{study}.sample_size(delta=2 * delta, against=0.2, in_favor=0.2, cell_width=delta / 2)"
    ),
    "weak_informativity": "{study}.weak_informativity({study}.prior)",
    "prior_hierarchy": "{study}.prior_hierarchy((0.25, 0.5))",
    "risk": "{study}.risk(p)",
    "bayes_risk": "{study}.bayes_risk()",
    "coverage": "{study}.coverage(p)",
    "average_coverage": "{study}.average_coverage(kind='hpd')",
    "false_coverage": "{study}.false_coverage()",
}
FAST_METHODS = [*list(METHODS)[:7], "hypothesis_bias"]


def raise_timeout(*_):
    raise TimeoutError


def time_call(source, inputs):
    """The mean CPU time over repeats that fit in 0.1 s; the timeout if it is reached; None if the
    call is refused."""
    code, times = compile(source, "<benchmark>", "eval"), []
    signal.signal(signal.SIGVTALRM, raise_timeout)
    try:
        while sum(times) < 0.1:
            signal.setitimer(signal.ITIMER_VIRTUAL, TIMEOUT_SECONDS)
            start = time.process_time()
            eval(code, {"rb": rb, "np": np, "stats": stats, **inputs})
            times.append(time.process_time() - start)
    except TimeoutError:
        return TIMEOUT_SECONDS
    except (AttributeError, TypeError, ValueError):
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return sum(times) / len(times)  # the clock advances in ticks while the timer is set


def time_fast_call(source, inputs):
    """The least elapsed time over repeats that fit in 0.02 s."""
    code, times = compile(source, "<benchmark>", "eval"), []
    while sum(times) < 0.02:
        start = time.perf_counter()
        eval(code, {"rb": rb, "np": np, "stats": stats, **inputs})
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def start_worker(package_directory):
    """Yield a function that runs a timing function in a process with that copy of the package."""
    environment = {**os.environ, "PYTHONPATH": str(package_directory)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__], env=environment, **pipes) as process:

        def request(function, call):
            print(json.dumps([function.__name__, call]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield request


@contextmanager
def start_both_releases():
    """Workers with today's package, and with the first release."""
    root = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as directory:
        archive = subprocess.check_output(["git", "archive", BASELINE, "rbhelpers"], cwd=root)
        subprocess.run(["tar", "-x", "-C", directory], input=archive, check=True)
        with start_worker(root) as current, start_worker(directory) as baseline:
            yield current, baseline


def list_calls(rng):
    """For each study, size and method: its source and inputs. δ makes the sample size near n."""
    a, b, p = *rng.uniform(2, 4, 2), rng.uniform(0.3, 0.45)
    return {
        (name, n, method): (
            template.format(study=study, result=f"{study}.observe({data})"),
            {"n": n, "a": a, "b": b, "p": p, "delta": DELTA_FACTORS.get(name, 2) / n**0.5},
        )
        for name, (study, data) in STUDIES.items()
        for n in LIMITS
        for method, template in METHODS.items()
    }


def format_time(seconds):
    if seconds is None:
        return "refused"
    return (
        f"over {format_duration(seconds)}"
        if seconds == TIMEOUT_SECONDS
        else format_duration(seconds)
    )


def print_methods_table(rng):
    calls = list_calls(rng)
    times = {key: time_call(*call) for key, call in calls.items()}
    units = {
        n: time_call(
            f"simulate({n}, 2, 3, 0.1, rng)", {"simulate": simulate_as_in_lecture, "rng": rng}
        )
        for n in LIMITS
    }
    print(
        ", ".join(f"simulation at n = {n:,}: {format_duration(unit)}" for n, unit in units.items())
    )
    print_header("Study", "n", "Median", "Slowest method", "In simulations", "Over the limit")
    for name in STUDIES:
        for n, limit in LIMITS.items():
            own = {method: seconds for method in METHODS if (seconds := times[name, n, method])}
            slowest = max(own, key=own.get)
            over = [f"`{method}`" for method in own if own[method] > limit * units[n]]
            worst = f"`{slowest}`, {format_time(own[slowest])}"
            median = format_duration(np.median(list(own.values())))
            cost = f"{own[slowest] / units[n]:.1f}"
            print_row(name, f"{n:,}", median, worst, cost, ", ".join(over))
    print("\nRefused:", *(key for key, seconds in times.items() if seconds is None), sep="\n- ")


def print_baseline_table(rng):
    slow = [
        (name, n, method)
        for name, methods in {
            "LocationNormal, t": ("false_coverage", "bayes_risk", "estimation_bias"),
            "Binomial, truncated normal": ("false_coverage", "sample_size", "bayes_risk"),
            "TwoProportions": ("sample_size", "estimation_bias"),
            "Normal": ("sample_size",),
        }.items()
        for method in methods
        for n in LIMITS
    ]
    conjugate = ("Binomial, beta", "LocationNormal, normal", "Poisson, gamma")
    all_calls = list_calls(rng)
    fast = [key for key in all_calls if key[0] in conjugate and "simulate" not in key[2]]
    fast += [(name, 60, method) for name in ("Normal", "TwoProportions") for method in FAST_METHODS]
    calls = {key: all_calls[key] for key in slow + fast}
    for n in (2000, 10_000):
        slow.append(key := ("Poisson, a sample", n, "summary"))
        sample = "np.random.default_rng(n).poisson(2, n)"
        calls[key] = f"rb.Poisson(n, stats.gamma(2)).observe({sample}).summary(2)", {"n": n}
    print_header("Call", "n", "Now", "First release")
    with start_both_releases() as workers:
        for name, n, method in slow:
            times = (format_time(worker(time_call, calls[name, n, method])) for worker in workers)
            print_row(f"{name}: `{method}`", f"{n:,}", *times)
        # The two take turns, so that a change in the machine's speed affects both.
        pairs = {
            key: np.min([[w(time_fast_call, calls[key]) for w in workers] for _ in range(5)], 0)
            for key in fast
            if (workers[1](time_call, calls[key]) or np.inf) < 0.1
        }
    ratios = {key: new / old for key, (new, old) in pairs.items()}
    median = np.median(list(ratios.values()))
    print(f"\n{len(ratios)} calls that took under 0.1 s, new time over old: median {median:.2f}")
    for key in sorted(filter(lambda key: ratios[key] > 1.2, ratios), key=ratios.get):
        print(f"- {key}: {ratios[key]:.2f}, now {format_time(pairs[key][0])}")


if __name__ == "__main__":
    for line in sys.stdin:
        function_name, call = json.loads(line)
        print(json.dumps(globals()[function_name](*call)), flush=True)
