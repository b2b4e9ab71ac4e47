"""Proponents' codec packages."""

from datetime import datetime

from lfbench.jobs.packages import PackageInfo


class UploadedPackage(PackageInfo):
    """A condition names it by its digest."""

    created_at: datetime
