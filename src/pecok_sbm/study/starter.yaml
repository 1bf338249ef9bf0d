# yaml-language-server: $schema=config.schema.json
name: mine # results go to results/mine/, and figures to figures/mine/
seed: 0
regimes:
  # A phase diagram. Each of n, K, p and q is a number, a list or a range.
  - name: three-blocks
    n: 90 # vertices
    K: 3 # communities
    p: {start: 0.2, stop: 0.7, num: 6} # edge chance within; or a, for p = a ln n / n
    q: [0.02, 0.06, 0.1] # edge chance between; or b; or ratio, for q/p
    trials: 10 # graphs for each cell; raise it later, and only the new ones run
    methods: [pecok, sdp1, spectral]

  # A search for the p at which half of the graphs are tight.
  # - name: lines
  #   n: [200, 2000]
  #   K: 2
  #   p: threshold
  #   ratio: [0.05, 0.2]
  #   trials: 60
  #   methods: [pecok, sdp1]
  #   events: tight # verdicts alone, with no solve
