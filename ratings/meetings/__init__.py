"""Live meetings, in which a panel agrees one score for each response that it differs on."""
