"""Small implementations, wrong in one way or correct in an odd one, to measure the suite on."""

from tools.suite.zoo import held_out, held_out_correct, lurking, misplaying, telling, unusual

WRONG = [*misplaying.SPECIMENS, *telling.SPECIMENS, *lurking.SPECIMENS, *held_out.SPECIMENS]
CORRECT = [*unusual.SPECIMENS, *held_out_correct.SPECIMENS]
