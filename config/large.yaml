# yaml-language-server: $schema=../workflow/schemas/config.schema.json
# The held-out test of the default study's answer, and of the formula. Nothing was tuned on these lines.
name: large

# Constants from the default study, fixed before this test ran. Its findings test them as written.
conditions:
  best-as-stated: "2.18 * (m*p*log(n))"
  best-with-variances: "2.54 * (m*(p*(1-p))*log(n) + n*(q*(1-q)))"
  paper-fitted: "0.787 * (m*p*log(n) + n*p + log(n))"
  paper-sufficient: "2.1 * (m*p*log(n) + n*p + log(n))"

regimes:
  # A verdict that the first iterations do not give can take minutes here, so it is left undecided.
  - name: K-40
    <<: &dense
      p: threshold
      precision: 0.04
      trials: 22
      methods: &pecok [{method: pecok, options: {verdict_iterations: 38}}]
      events: tight
    n: 5000
    K: 40
    ratio: [0.01, 0.1, 0.25]

  - name: K-100
    <<: *dense
    n: 5000
    K: 100
    ratio: [0.01, 0.1, 0.2]

  # Here the noise between communities sets the formula's threshold, and verdicts are hardest.
  - name: noise-between
    <<: *dense
    n: 5000
    K: 40
    ratio: 0.4
    trials: 14

  # Towards the information limit. The small n is where each family starts from.
  - name: n-100000
    <<: &search {p: threshold, precision: 0.04, trials: 60, methods: *pecok, events: tight}
    n: [1000, 100000]
    K: 2
    ratio: [0.04, 0.2]
    trials: 100

  - name: n-1000000
    <<: *search
    n: 1000000
    K: 2
    ratio: 0.04
    trials: 28

  - name: sdp1
    <<: *search
    n: 100000
    K: 2
    ratio: 0.04
    methods: sdp1
    precision: 0.06

  # Graphs that meet Theorem 1's condition with the constant c, to test `paper-sufficient`.
  - name: theorem-1
    n: 100000
    K: 2
    ratio: [0.04, 0.4]
    parameters: {c: [3, 4]}
    p: "c * (n / K * log(n) + n) / (n / K * (1 - ratio))**2"
    trials: 4
    methods: *pecok
    events: tight
