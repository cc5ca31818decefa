"""Puts the wire into ansible-playbook itself, from where each module that is forked from a worker inherits it."""

import json
import os
import runpy
from pathlib import Path

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "wire"

    def v2_playbook_on_start(self, playbook):
        wire = runpy.run_path(str(Path(__file__).parents[1] / "wire.py"))
        wire["install"](json.loads(os.environ["SANDBOX_WIRE"]))
