"""The JSON that `--json` prints, as pydantic models. docs/json.md is generated from them.

Every key is named here, so renaming a field inside the program cannot change the output. pydantic is slow to import,
so a command imports from this package only once it knows that JSON is wanted.
"""
