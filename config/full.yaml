# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# The default study at the scale of a cluster. docs/workflow.md gives its cost.
name: full
memory_gb: 64
batch_seconds: 900
regimes:
  - name: p-q
    n: 600
    K: [3, 10]
    p: {start: 0, stop: 0.6, num: 31}
    q: {start: 0, stop: 0.6, num: 31}
    trials: 50

  - name: a-b
    n: 1000
    K: 2
    a: {start: 1, stop: 25, num: 49}
    b: {start: 0.5, stop: 10, num: 20}
    trials: 50

  - name: lines-K
    n: [1200, 2400]
    K: [2, 4, 8, 12, 24, 50, 100]
    p: threshold
    ratio: [0.01, 0.04, 0.1, 0.2, 0.4]
    p_max: 0.6
    trials: 100
    methods: [pecok, sdp1, sdp2, perry-wein]
    events: tight

  # Past n = 4,000 there is no third stage for K > 2, and thresholds come as bands.
  - name: lines-large-K
    n: [12000, 30000]
    K: [4, 12, 50, 100]
    p: threshold
    ratio: [0.01, 0.04, 0.2]
    p_max: 0.6
    trials: 100
    methods: pecok
    events: tight

  - name: lines-n
    n: [1000, 10000, 100000, 1000000]
    K: 2
    p: threshold
    ratio: [0.01, 0.04, 0.2, 0.4]
    p_max: 0.6
    trials: 100
    methods: [pecok, sdp1, perry-wein]
    events: tight

  - name: lines-recovered
    n: [240, 960, 2400]
    K: [2, 4, 8, 24]
    p: threshold
    ratio: [0.01, 0.04, 0.2, 0.4]
    p_max: 0.6
    trials: 100
    methods: [pecok, sdp1, spectral, genie]
    events: recovered
