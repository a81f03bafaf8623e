import os
import time

import psutil

from khfs_verify.runtime.background import Service, finished
from khfs_verify.solvers import sat


def test_a_service_keeps_its_worker_until_a_call_is_given_up():
    service = Service()
    first = finished(service.call(os.getpid))
    assert finished(service.call(os.getpid)) == first != os.getpid()
    sleeping = service.call(time.sleep, 3600)
    assert next(sleeping)() is False
    while service._running is None:
        time.sleep(0.01)
    sleeping.close()
    assert finished(service.call(os.getpid)) != first
    assert not psutil.pid_exists(first)


def test_a_sat_solver_survives_the_loss_of_its_worker():
    solver = sat.SatSolver()
    solver.add([[1, 2], [-1]])
    assert finished(solver.solve()) == [-1, 2]
    sat._service._close()
    solver.add([[-2]])
    assert finished(solver.solve()) is False
