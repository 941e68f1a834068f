"""Many games of Mario, stepped by one compiled call.

games.py is the Python side and stepping.py the compiled side. They share records.py.
"""
