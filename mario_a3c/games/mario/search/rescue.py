"""Further routes through a stage, for the starts that its first route loses."""

from collections.abc import Iterator, Sequence

from mario_a3c.games.mario.search.explorer import Explorer
from mario_a3c.games.mario.search.routes import Route
from mario_a3c.games.mario.search.sturdy import play_route, tested, unwon
from mario_a3c.games.mario.search.views import contradicts
from mario_a3c.games.settings import GameSettings

# Steps to go back from the trouble, and rounds to search from there.
_ATTEMPTS = ((10, 80), (20, 80), (30, 160), (45, 160), (70, 300), (200, 600))


def rescue(
    settings: GameSettings, routes: Sequence[Route], seed: int, alike: Sequence[Route] = ()
) -> Route | None:
    """Return a route for a wait after which all of these lose, if there is such a wait.

    Where it can, it parts from them, and from the routes of stages that start alike, only where a
    policy could see a reason to.
    """
    lost, others = unwon(settings, routes), [*routes, *alike]
    for wait in lost:
        furthest, first = _furthest(routes, wait), None
        for found in ways_out(furthest, furthest, wait, [seed, len(routes)]):
            route = tested(found, lost)
            clear = tuple(w for w in route.waits if not contradicts(settings, route, w, others))
            if wait in clear:
                return route._replace(waits=clear)
            first = first or route
        if first:
            return first
    return None


def _furthest(routes: Sequence[Route], wait: int) -> Route:
    return max(routes, key=lambda route: play_route(route, wait)[1])


def ways_out(loser: Route, guide: Route, wait: int, seed: list[int]) -> Iterator[Route]:
    """Yield routes that leave the loser just before its trouble, and then earlier and earlier."""
    _, reached = play_route(loser, wait)
    for back, rounds in _ATTEMPTS:
        opening = loser.actions[: max(0, reached - back)]
        explorer = Explorer(*loser[:3], [*seed, back], [wait], opening)
        explorer.take_as_guide(guide)
        if route := explorer.search(explorer.for_rounds(rounds)):
            yield route
