"""What the person keeps telling the agent, found by a model and checked by code.

`plan` prepares the requests and sends nothing. `ask` sends them.
"""

from memrato.learning.instructions.answers import ask
from memrato.learning.instructions.request_plan import Plan, plan

__all__ = ["Plan", "ask", "plan"]
