"""Who rates which response: seats, the bridge, the lean design and reassignment."""
