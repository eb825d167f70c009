"""Settings: flag or editor setting, then environment, then the project's file, then the user's, then a default.

This package is on the start-up path of every run, so it imports nothing heavy.
"""

from testcritic.project.settings.effective import ModelSettings, Secret, Settings, SettingsError
from testcritic.project.settings.load import load_settings
from testcritic.project.settings.vendors import VENDORS

__all__ = ["VENDORS", "ModelSettings", "Secret", "Settings", "SettingsError", "load_settings"]
