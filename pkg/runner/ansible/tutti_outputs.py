"""An Ansible callback that tells Tutti what a playbook gave back.

Ansible has no other way to hand over what set_stats gathered than to print it.
"""

import json
import os
from typing import Any

from ansible.parsing.ajson import AnsibleJSONEncoder
from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    """Writes the report that ansible.go reads."""

    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "tutti_outputs"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        self._variables: Any = None
        self._matched_plays = 0

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._variables = play.get_variable_manager()
        self._matched_plays += 1

    def v2_playbook_on_no_hosts_matched(self) -> None:
        self._matched_plays -= 1

    def v2_playbook_on_stats(self, stats: Any) -> None:
        declared = json.loads(os.environ["TUTTI_DECLARED_OUTPUTS"]) or []
        outputs = {}
        for host in sorted(stats.processed):
            # A task's result would hide a fact that was set under no_log, and
            # get_vars would put an input in the place of its namesake.
            facts = self._variables._nonpersistent_fact_cache.get(host, {})
            outputs.update({key: facts[key] for key in declared if key in facts})
        for data in stats.custom.values():
            outputs.update(data)
        report = {"matched": self._matched_plays > 0, "outputs": outputs}
        with open(os.environ["TUTTI_REPORT"], "w", encoding="utf-8") as file:
            json.dump(report, file, cls=AnsibleJSONEncoder, vault_to_text=True, ensure_ascii=False)
