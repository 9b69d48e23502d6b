"""A process and all that it starts: what they use, and how to end them."""

import contextlib
import os
import signal
import sys

import psutil

MARK_VARIABLE = "ITERFILTER_WORKER"
_UNSEEN = (psutil.Error, OSError)  # the process has gone, or the system will not say


class Family:
    """Descent is lost when a parent dies, so the members also inherit a mark in their environment."""

    def __init__(self, mark: str, since: float) -> None:
        self._mark, self._since = mark, since
        self._members: list[psutil.Process] = []

    def adopt(self, pid: int) -> None:
        with contextlib.suppress(*_UNSEEN):
            self._members.append(psutil.Process(pid))

    def find_children(self) -> None:
        """This reads the system's whole table of processes, so it is done less often than `measure`."""
        found: list[psutil.Process] = []
        for member in self._members:
            with contextlib.suppress(*_UNSEEN):
                if member not in found and member.is_running():
                    found += [member, *(child for child in member.children(recursive=True) if child not in found)]
        self._members = found

    def measure(self) -> tuple[float, int]:
        """Seconds of processor time so far, and resident bytes. A page that members share is counted for each."""
        seconds, resident = 0.0, 0
        for member in self._members:
            with contextlib.suppress(*_UNSEEN):
                times = member.cpu_times()
                seconds += times.user + times.system + times.children_user + times.children_system
                resident += member.memory_info().rss
        return seconds, resident

    def distinct_bytes(self) -> int:
        """Slower than `measure`, but a forked pool is not charged again for what it shares with its parent."""
        _, total = self.measure()
        for child in self._members[1:]:
            with contextlib.suppress(*_UNSEEN):
                memory = child.memory_full_info()
                total -= memory.rss - memory.uss
        return total

    def kill(self) -> None:
        killed: set[psutil.Process] = set()
        while True:  # a member may start another while it is being killed
            self.find_children()
            for member in self._members:
                with contextlib.suppress(*_UNSEEN):
                    member.kill()
            killed.update(self._members)
            self._members = [each for each in psutil.process_iter() if each not in killed and self._is_marked(each)]
            if not self._members:
                return

    def _is_marked(self, process: psutil.Process) -> bool:
        try:
            return process.create_time() >= self._since and process.environ().get(MARK_VARIABLE) == self._mark
        except _UNSEEN:
            return False


def guard() -> None:
    """Kill a family when standard input closes, as it does however the oracle dies. Its head's pid comes first."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.chdir(sys.prefix)  # Windows cannot remove a directory that a process is in
    mark, since = sys.argv[1:]
    family = Family(mark, float(since))
    for pid in sys.stdin:
        family.adopt(int(pid))
    family.kill()


if __name__ == "__main__":
    guard()
