"""Running the fixed cases, and nothing else, on a mutant."""

import os
import signal

from khfs_verify.conformance.cases import fixed_cases
from khfs_verify.conformance.connection import InProcess
from khfs_verify.conformance.subject import Subject
from tools.suite.mutation.mutants import Mutant

_CPU_SECONDS = 2.0  # all the cases take a twentieth of this, so a mutant that needs more hangs
_SURVIVED, _KILLED = 0, 7


def survives(mutant: Mutant) -> bool:
    cases = fixed_cases()
    if (child := os.fork()) == 0:
        status = 1
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
            subject = Subject(lambda: InProcess(mutant.server), _CPU_SECONDS)
            fails = any(subject.play(case.script, case.replies) for case in cases)
            status = _KILLED if fails else _SURVIVED
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status not in (_SURVIVED, _KILLED, -signal.SIGVTALRM):
        raise RuntimeError(f"the run on {mutant.name} ended with status {status}")
    return status == _SURVIVED
