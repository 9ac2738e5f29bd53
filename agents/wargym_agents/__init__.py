"""Whatever picks an option: bots and playbooks."""

from wargym_agents.specs import agent_names, make_agent

__all__ = ["agent_names", "make_agent"]
