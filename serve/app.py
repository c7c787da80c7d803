"""The Serve application, without a config file: serve run serve.app:build model=BUNDLE"""

from precofact.service.application import build

__all__ = ["build"]
