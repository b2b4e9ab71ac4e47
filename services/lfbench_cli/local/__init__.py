"""Running a plan on this machine, with the services' handlers in a process pool."""
