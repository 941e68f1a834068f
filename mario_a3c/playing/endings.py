"""How a watched episode ended, and which of two did better."""

from typing import Any

from mario_a3c.games.episodes import Episode

CLEARED = "cleared"
DIED = "died"
OUT_OF_TIME = "ran out of time"


def describe_ending(episode: Episode, info: dict[str, Any], terminated: bool) -> str:
    """`info` and `terminated` are those of the episode's last step."""
    if "deaths" in episode:  # a whole game
        outcome = "finished the game" if episode["finished"] else "ran out of lives"
        counts = f"stages cleared: {episode['stages_cleared']}, deaths: {episode['deaths']}"
        return f"{outcome} ({counts})"
    if info.get("frozen") is True:
        return "crashed or froze"
    if not terminated:
        return OUT_OF_TIME
    if info.get("dead") is True:
        return DIED
    return CLEARED if episode.get("flag") else "ended by the game"


def standing(episode: Episode) -> tuple[bool, int]:
    """Rank an episode in a race. The sooner clear is higher, or else the greater distance."""
    if episode["flag"]:
        return True, -episode["frames"]
    return False, episode["distance"]
