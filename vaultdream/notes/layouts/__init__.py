"""How each agent arranges its memory folder. `registry.py` lists the layouts."""
