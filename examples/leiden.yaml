name: leiden
regimes:
  - name: four-blocks
    n: 120
    K: 4
    p: {start: 0.2, stop: 0.6, num: 5}
    q: 0.05
    trials: 10
    events: recovered
    methods:
      - pecok
      - {label: leiden, function: "examples/leiden.py:leiden", options: {resolution: 1.0}}
