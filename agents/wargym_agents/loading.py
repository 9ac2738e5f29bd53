"""Reading a saved policy of any sort. Nothing in one is ever run or unpickled."""

from pathlib import Path

from wargym.data.files import check_document, read_json
from wargym_agents.network.file import NETWORK_FORMAT, Network, read_network
from wargym_agents.playbook.book import POLICY_FORMAT, POLICY_VERSION, Playbook, policy_file
from wargym_agents.playbook.mixture import MIXTURE_FORMAT, MIXTURE_VERSION, Mixture


def load_policy(path: Path) -> Playbook | Network | Mixture:
    file = policy_file(path)
    data = read_json(file, "policy")
    if isinstance(data, dict) and data.get("format") == NETWORK_FORMAT:
        return read_network(data, file)
    if isinstance(data, dict) and data.get("format") == MIXTURE_FORMAT:
        return check_document(data, file, MIXTURE_FORMAT, MIXTURE_VERSION, Mixture)
    return check_document(data, file, POLICY_FORMAT, POLICY_VERSION, Playbook)
