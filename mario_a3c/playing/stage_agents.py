"""Delete this once viewing/recording.py no longer imports it."""

from mario_a3c.playing.network_player import NetworkPlayer

StageAgents = NetworkPlayer
