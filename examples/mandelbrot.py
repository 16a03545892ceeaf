"""Draws the Mandelbrot set with a plain Python function, and estimates its area. It needs Numba."""

import bale


@bale.udf
def steps(x: float, y: float, limit: int) -> int:
    """How many steps the point takes to escape."""
    real = imaginary = 0.0
    for step in range(limit):
        if real * real + imaginary * imaginary > 4:
            return step
        real, imaginary = real * real - imaginary * imaginary + x, 2 * real * imaginary + y
    return limit


x, y = bale.linspace(-2, 0.5, 780), bale.linspace(-1.25, 1.25, 780)[:, None]
escape = steps(x, y, 500).astype("uint16").compute()
for row in escape[15::30, ::10].tolist():
    print("".join("#" if count == 500 else " .:+"[min(count // 6, 3)] for count in row))
print(f"area: {float((escape == 500).mean()) * 2.5**2:.2f}")
