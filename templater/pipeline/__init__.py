"""The steps from a release's values to its checked objects, and the checks of a whole environment.

Each step imports its libraries only when it runs, as start-up is most of a single render's time.
"""
