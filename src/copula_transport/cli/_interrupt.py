"""Ctrl-C that ends the process promptly, even inside compiled code."""

import os
import signal
import socket
import sys
import threading
import time
from pathlib import Path
from types import FrameType
from typing import Any

STATUS = 130
GRACE_SECONDS = 1.0


class Interrupt:
    """Reports an interruption once, from the main thread or, if that is busy, from a watcher."""

    def __init__(self) -> None:
        self.out: Path | None = None
        self.pressed = False
        self._unreported = threading.Lock()

    def report(self) -> int:
        """Say how to resume, and return the exit status."""
        if self._unreported.acquire(blocking=False):
            advice = (
                f"Run the same command again to resume: any long work done is kept in {self.out}."
                if self.out
                else "With --out DIR, long work is saved as it goes and a second run resumes it."
            )
            print(f"\nInterrupted. {advice}", file=sys.stderr, flush=True)
        return STATUS

    def watch(self) -> None:
        """Take over Ctrl-C for the rest of the process."""
        # Python runs handlers only between bytecodes, but writes to this socket at once.
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        signal.set_wakeup_fd(self._writer.fileno())
        signal.signal(signal.SIGINT, self._raise)
        sys.unraisablehook = self._unraisable
        threading.Thread(target=self._enforce, daemon=True).start()

    def _raise(self, number: int, frame: FrameType | None) -> None:
        if not self.pressed:  # A second press must not break the cleaning up.
            self.pressed = True
            raise KeyboardInterrupt

    def _unraisable(self, event: Any) -> None:
        if not self.pressed:  # The compiler's callbacks swallow KeyboardInterrupt noisily.
            sys.__unraisablehook__(event)

    def _enforce(self) -> None:
        while self._reader.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(GRACE_SECONDS)
        os._exit(self.report())  # Safe: everything on disk survives a kill.
