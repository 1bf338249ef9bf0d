"""The study: config, cells, trials, rates, thresholds and findings."""
