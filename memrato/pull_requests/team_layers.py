"""Reading the layers that a team shares, as one commit has them."""

from memrato.memory import layers, layers_in_git
from memrato.project import Place
from memrato.text.markdown.document import Document


def at_commit(place: Place, commit: str | None) -> dict[str, Document]:
    """Return each of the team's layers by its name. With no commit, all are empty."""
    repo = layers_in_git.repo_of(place)
    documents = {}
    for layer in layers.SHARED:
        path = layers_in_git.path_of(place, layer)
        documents[layer] = Document(layers_in_git.read(repo, commit, path))
    return documents
