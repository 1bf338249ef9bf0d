# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# The default study. README.md in this folder explains the keys, and docs/study.md the design.
name: default
seed: 0
regimes:
  # Phase diagrams
  - name: p-q
    n: 120
    K: 3
    p: {start: 0, stop: 1, num: 21}
    q: {start: 0, stop: 1, num: 21}
    trials: 20

  - name: a-b
    n: 150
    K: 2
    a: {start: 3, stop: 22, num: 20}
    b: {start: 0.5, stop: 8, num: 16}
    trials: 20

  - name: K-sweep
    n: 120
    K: [2, 3, 4, 5, 6, 8, 10, 12]
    p: 0.6
    q: [0.02, 0.05, 0.08, 0.11]
    trials: 30

  # Lines on which the conditions disagree. They ignore the factor 1 - p, so p stays under 0.6.
  - name: lines-K
    n: 480
    K: [2, 4, 8, 12]
    p: threshold
    ratio: [0.01, 0.04, 0.2, 0.4]
    p_max: 0.6
    trials: 40
    methods: [pecok, sdp1, sdp2, perry-wein]
    events: tight

  - name: lines-K24
    n: 480
    K: 24
    p: threshold
    ratio: [0.01, 0.04]
    p_max: 0.6
    trials: 30
    methods: [pecok, sdp1, perry-wein]
    events: tight

  # Large K with large q/p, where the term nq parts Hajek-Wu-Xu from Perry-Wein, needs a larger n.
  - name: lines-dense
    n: 960
    K: [12, 16]
    p: threshold
    ratio: [0.2, 0.3]
    p_max: 0.6
    trials: 20
    methods: pecok
    events: tight

  - name: lines-n
    n: [120, 2000, 20000]
    K: 2
    p: threshold
    ratio: [0.01, 0.04]
    p_max: 0.6
    trials: 60
    methods: [pecok, sdp1, perry-wein]
    events: tight

  - name: lines-recovered
    n: [120, 240]
    K: [2, 4, 8]
    p: threshold
    ratio: [0.04, 0.2]
    p_max: 0.6
    trials: 40
    methods: [pecok, sdp1, spectral]
    events: recovered
