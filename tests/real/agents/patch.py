"""Patches in the grammar of `apply_patch`, which Codex and Copilot CLI share."""


def marked(mark, text):
    return "".join(f"{mark}{line}\n" for line in text.splitlines())


def add_file(path, text):
    return f"*** Add File: {path}\n{marked('+', text)}"


def update_file(path, old, new):
    return f"*** Update File: {path}\n@@\n{marked('-', old)}{marked('+', new)}"


def patch(*sections):
    return f"*** Begin Patch\n{''.join(sections)}*** End Patch\n"
