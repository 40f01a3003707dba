"""Time a stack of frames on one single-threaded worker, and on two."""

import time

import dask.array as da
import numpy as np
from distributed import wait
from scipy.ndimage import convolve, gaussian_filter

import wellposed as wp
from wellposed.chunked.cluster import local_cluster


def seconds(workers: int, frames: np.ndarray, psf: np.ndarray) -> list[float]:
    """The times to deblur frames that the client sends, and frames that the workers hold."""
    times = []
    with local_cluster(workers) as client:
        client.run(lambda frame: wp.deblur(frame, psf).iterations, frames[0])
        for held in (False, True):
            stack = da.from_array(frames, (1, -1, -1))
            if held:
                wait(stack := stack.persist())
            start = time.perf_counter()
            wp.deblur(stack, psf).compute()
            times.append(time.perf_counter() - start)
    return times


if __name__ == "__main__":
    random, bell = np.random.default_rng(0), np.exp(-(np.arange(-6, 7) ** 2) / 8)
    psf = np.outer(bell, bell) / bell.sum() ** 2
    scene = convolve(gaussian_filter(random.random((384, 384)), 2), psf)
    frames = (scene + 0.002 * random.normal(size=(48, *scene.shape))).astype("float32")
    times = seconds(1, frames, psf), seconds(2, frames, psf)
    for name, one, two in zip(("sent", "held"), *times, strict=True):
        print(f"frames {name}: one worker {one:.2f} s, two {two:.2f} s, ratio {one / two:.2f}")
