"""The same scenarios under each agent's real client.

A scenario is written once, against `Client`. Each client has an adapter that says how to start it,
what its tools are called and how its model's API is spoken. `ScriptedModel` serves that API on
loopback. CLAUDE_BIN, CODEX_BIN, GEMINI_BIN and COPILOT_BIN name the programs; `.ci/real-client`
sets them, and leaves the tests no other network.
"""
