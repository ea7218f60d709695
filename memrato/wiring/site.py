"""Where the wiring goes: into one project, or into the person's own settings for all folders."""

from dataclasses import dataclass, replace
from pathlib import Path

from memrato.errors import MemratoError
from memrato.project import MEMORY, Place, Project, confined
from memrato.system import folders


@dataclass(frozen=True)
class Site:
    place: Place
    project: Project | None
    """None stands for all folders."""

    @property
    def root(self) -> Path:
        return self.project.root if self.project else Path.home()

    @property
    def state(self) -> Path:
        return self.place.state if self.project else folders.data()

    def file(self, name: str, user_folder: Path | None = None) -> Path:
        """A client's file, such as `.codex/hooks.json`. The person's own may be in another folder."""
        if self.project:
            return self.root / name
        return (
            user_folder.joinpath(*Path(name).parts[1:])
            if user_folder
            else self.root / name
        )

    def require_inside(self, path: Path) -> None:
        """The person's own settings may be links into their dotfiles. A repository's may not lead out."""
        if self.project:
            tops = (self.project.main, self.root, checkout(self.place))
            confined(
                path,
                min(
                    (top for top in tops if path.is_relative_to(top)),
                    key=lambda top: len(top.parts),
                ),
            )

    def label(self, path: Path) -> str:
        inside = self.project and path.is_relative_to(self.root)
        return (
            path.relative_to(self.root).as_posix()
            if inside
            else folders.abbreviate(path)
        )


def everywhere(place: Place) -> Site:
    return Site(place, None)


def here(place: Place) -> Site:
    """The project around this folder, or else the one that `init` would make."""
    if place.project:
        return Site(place, place.project)
    home = Path.home().resolve()
    # Dotfiles are often a repository at the home folder, and that is not the project.
    in_own_repository = place.repository and place.repository.root != home
    root = (
        place.repository.root
        if place.repository and in_own_repository
        else place.folder
    )
    if (
        root == home
        or root.is_relative_to(place.home)
        or (root / MEMORY).resolve() == place.home
    ):
        raise MemratoError(
            f"{root} is your own folder, not a project. Go to a project, or pass --global for all folders."
        )
    project = Project(root, place.identity if in_own_repository else root)
    return Site(replace(place, project=project), project)


def checkout(place: Place) -> Path:
    """The top of the main checkout, whose personal settings hold in every subfolder and worktree."""
    if place.repository:
        return place.repository.main or place.repository.root
    return place.project.root if place.project else place.folder
