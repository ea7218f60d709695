"""What an agent's client calls.

A hook should take little longer than Python takes to start, and each module that it
loads adds about 1%. So whatever the usual call does not need is imported late.
"""
