"""The map in the training window, with the workers' own games and the archive's places on it.

`playback` paces the workers' reports, `marks` locates the places, `surveyor` makes each stage's
picture, `lanes` says where a stage is drawn, and `picture` joins these.
"""
