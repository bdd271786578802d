"""The groups of adapters that scenarios are played under."""

import pytest

from .claude import Claude
from .codex import Codex, CodexInCodeMode, CodexPatchingInShell
from .copilot import Copilot, CopilotAfterUpgrade, CopilotAlone, CopilotPatching
from .gemini import Gemini

EACH_AGENT = (Claude, Codex, Gemini, Copilot)
OTHER_WAYS_TO_WRITE = (CodexInCodeMode, CodexPatchingInShell, CopilotPatching)
OTHER_SETUPS = (CopilotAlone, CopilotAfterUpgrade)


def under(*adapters):
    """Plays a test once for each adapter, which it gets as `client`."""
    names = [adapter.__name__ for adapter in adapters]
    return pytest.mark.parametrize("client", adapters, ids=names, indirect=True)
