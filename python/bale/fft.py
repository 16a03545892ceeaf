"""The discrete Fourier transforms of `numpy.fft`: lazy, along any axes, and of any size.

>>> import bale
>>> abs(bale.fft.rfft(bale.asarray([1.0, 0.0, -1.0, 0.0]))).tolist()
[0.0, 2.0, 0.0]
"""

from ._functions import routine

fft, ifft = routine("fft.fft"), routine("fft.ifft")
fft2, ifft2 = routine("fft.fft2"), routine("fft.ifft2")
fftn, ifftn = routine("fft.fftn"), routine("fft.ifftn")
rfft, irfft = routine("fft.rfft"), routine("fft.irfft")
rfft2, irfft2 = routine("fft.rfft2"), routine("fft.irfft2")
rfftn, irfftn = routine("fft.rfftn"), routine("fft.irfftn")
hfft, ihfft = routine("fft.hfft"), routine("fft.ihfft")
fftfreq, rfftfreq = routine("fft.fftfreq"), routine("fft.rfftfreq")
fftshift, ifftshift = routine("fft.fftshift"), routine("fft.ifftshift")

__all__ = [name for name in dir() if "fft" in name]
