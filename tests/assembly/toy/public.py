from arrayshim._assembly.public_modules import publish

from . import LIBRARY

publish(globals(), LIBRARY)
linalg, fft = LIBRARY.backend().xp.linalg, LIBRARY.backend().xp.fft
