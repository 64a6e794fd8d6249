# The template language. `template` becomes the `spec:` of one object in templates/probe.yaml.j2
# (from its line 5), `values` the chart's values.yaml and `layer` a file passed with -f. The release is `demo`.
# `expected` is the rendered spec; `error` lists text that the message must hold.
- id: whole-hole-keeps-type
  values: "{n: 3, on: true, ratio: 0.5, list: [a, 1], map: {k: v}, text: '007'}"
  template: |
    n: {{ values.n }}
    flag: {{ values.on }}
    ratio: {{ values.ratio }}
    list: {{ values.list }}
    map: {{ values.map }}
    text: {{ values.text }}
  expected: {"n": 3, flag: true, ratio: 0.5, list: [a, 1], map: {k: v}, text: "007"}
- id: partial-and-quoted-holes-are-strings
  values: "{port: 80, debug: false, repo: nginx}"
  template: |
    a: "{{ values.port }}"
    b: '{{ values.debug }}'
    c: {{ values.repo }}:{{ values.port }}
    d: {{ values.port }}{{ values.port }}
  expected: {a: "80", b: "false", c: "nginx:80", d: "8080"}
- id: value-cannot-add-structure
  values: |
    note: "x\n  privileged: true\n---\nkind: Secret"
  template: |
    a: {{ values.note }}
    b: "{{ values.note }}"
  expected: {a: "x\n  privileged: true\n---\nkind: Secret", b: "x\n  privileged: true\n---\nkind: Secret"}
- id: quotes-and-backslashes-stay-text
  values: |
    text: 'say "hi" \n it''s # not: a comment'
  template: |
    a: "{{ values.text }}"
    b: '{{ values.text }}'
    c: [{{ values.text }}]
  expected: {a: &t 'say "hi" \n it''s # not: a comment', b: *t, c: [*t]}
- id: values-are-not-templates
  values: "{alert: '{{ $labels.pod }} {% raw %} {{ 7 * 7 }}'}"
  template: "a: {{ values.alert }}"
  expected: {a: "{{ $labels.pod }} {% raw %} {{ 7 * 7 }}"}
- id: private-use-characters-in-values-stay-text
  values: '{icon: "\ue0000\ue001 \ue0b0", other: x}'
  template: |
    a: {{ values.other }}
    b: <{{ values.icon }}>
  expected: {a: x, b: "<\ue0000\ue001 \ue0b0>"}
- id: constant-expression-is-a-hole-too
  template: |
    a: {{ "true" }}
    b: {{ "x: y" }}
    c: {{ [1, 2] }}
    d: {{ 1 + 1 }}
  expected: {a: "true", b: "x: y", c: [1, 2], d: 2}
- id: block-scalar-takes-multiline-value
  values: '{script: "echo 1\necho 2"}'
  template: |
    run: |
      set -e
      {{ values.script }}
  expected: {run: "set -e\necho 1\necho 2\n"}
- id: statement-lines-leave-no-trace
  template: |
    run: |
      tool \
      {% for flag in ["a", "b"] %}
        --{{ flag }} \
      {% endfor %}
        last
    inline: {% if true %}a{% endif %}
    next: b
  expected: {run: "tool \\\n  --a \\\n  --b \\\n  last\n", inline: a, next: b}
- id: list-splice
  values: "{more: [b, c], none: []}"
  template: |
    l:
      - a
      - <<: {{ values.more }}
      - <<: {{ values.none }}
      - {{ "d" if false }}
  expected: {l: [a, b, c]}
- id: hole-as-key
  values: "{name: 8080}"
  template: |
    {{ values.name }}: a
    port-{{ values.name }}: b
  expected: {"8080": a, port-8080: b}
- id: spelling-survives-in-strings
  values: "{tag: 1.10, zip: 0123, country: NO, sha: 1234e56, big: 10000000}"
  template: |
    image: app:{{ values.tag }}
    zip: "{{ values.zip }}"
    country: "{{ values.country }}"
    sha: {{ values.sha | string }}
    big: "{{ values.big }}"
    typed: {{ values.country }}
  expected: {image: "app:1.10", zip: "0123", country: "NO", sha: "1234e56", big: "10000000", typed: false}
- id: splice-own-keys-win
  values: "{extra: {a: 1, b: 1, c: 1}, more: {c: 2}}"
  template: |
    a: 0
    <<: {{ values.extra }}
    <<: {{ values.more }}
    b: 0
  expected: {a: 0, b: 0, c: 2}
- id: macro-returns-data
  template: |
    {% macro labels(tier) %}
    app: {{ release.name }}
    tier: {{ tier }}
    {% endmacro %}
    deep:
      er:
        labels: {{ labels("web") }}
    one: {{ labels("db").tier }}
    count: {{ labels("db") | length }}
  expected: {deep: {er: {labels: {app: demo, tier: web}}}, one: db, count: 2}
- id: imported-macro-sees-context
  values: "{suffix: api}"
  files:
    templates/_helpers.j2: "{% macro name() %}{{ release.name }}-{{ chart.name }}-{{ values.suffix }}{% endmacro %}"
  template: |
    {% import "_helpers.j2" as my %}
    name: {{ my.name() }}
    short: {{ my.name()[:4] }}
  expected: {name: demo-probe-api, short: demo}
- id: set-block-is-data
  template: |
    {% set ports %}
    {% for p in [80, 443] %}
    - port: {{ p }}
    {% endfor %}
    {% endset %}
    ports: {{ ports }}
    last: {{ ports[-1].port }}
  expected: {ports: [{port: 80}, {port: 443}], last: 443}
- id: empty-macro-drops-its-key
  template: |
    {% macro maybe(on) %}{% if on %}a: 1{% endif %}{% endmacro %}
    kept: {{ maybe(true) }}
    dropped: {{ maybe(false) }}
    <<: {{ maybe(false) }}
  expected: {kept: {a: 1}}
- id: nulled-key-is-absent
  values: "{limits: {cpu: 1}, keep: 1}"
  layer: "limits: null"
  template: |
    keep: {{ values.keep }}
    limits: {{ values.limits }}
    cpu: {{ values.limits.cpu }}
    fallback: {{ values.limits | default("none") }}
    truthy: {{ true if values.limits else false }}
    items: [first, {{ values.limits }}]
    {% for key in values.limits %}
    never: 1
    {% endfor %}
  expected: {keep: 1, fallback: none, truthy: false, items: [first]}
- id: false-and-zero-are-not-missing
  values: "{replicas: 0, enabled: false, name: ''}"
  template: |
    a: {{ values.replicas | default(1) }}
    b: {{ values.enabled | default(true) }}
    c: {{ values.name }}
    d: {{ values.other | default(5) }}
  expected: {a: 0, b: false, c: "", d: 5}
- id: keys-and-methods-do-not-clash
  values: "{term: {values: [a], items: 2, keys: k}, plain: {x: 1}}"
  template: |
    a: {{ values.term.values }}
    b: {{ values.term.items }}
    c: {{ values.term.items() | length }}
    d: {{ values.plain.values is defined }}
    {% for key, value in values.plain.items() %}
    {{ key }}: {{ value }}
    {% endfor %}
  expected: {a: [a], b: 2, c: 3, d: false, x: 1}
- id: lazy-filters-give-lists
  values: "{ports: [{name: a, open: true}, {name: b, open: false}]}"
  template: 'open: {{ values.ports | selectattr("open") | map(attribute="name") }}'
  expected: {open: [a]}
- id: filters
  values: "{config: {b: 1, a: [x]}, env: {PORT: 80, DEBUG: true, V: 1.10}}"
  template: |
    json: {{ values.config | to_json }}
    sum: {{ "abc" | sha256 }}
    b64: {{ "héllo" | b64encode }}
    env: {{ values.env | strings }}
    merged: {{ values.config | merge({"b": 2}) }}
    untouched: {{ values.config.b }}
  expected:
    json: '{"a":["x"],"b":1}'
    sum: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad
    b64: aMOpbGxv
    env: {PORT: "80", DEBUG: "true", V: "1.10"}
    merged: {b: 2, a: [x]}
    untouched: 1
- id: chart-files
  values: "{port: 80}"
  files:
    files/app.conf.j2: "listen {{ values.port }}{{ end }}\n  key: [unclosed\n"
    files/raw.txt: "{{ raw }}\n"
  template: |
    conf: {{ text("files/app.conf.j2", end=";") }}
    raw: {{ file("files/raw.txt") }}
  expected: {conf: "listen 80;\n  key: [unclosed\n", raw: "{{ raw }}\n"}
- id: misspelt-name-in-template
  values: "{replicas: 2}"
  template: |
    a: 1
    b: {{ values.replcas }}
  error: ["probe.yaml.j2:6", replcas, replicas]
- id: map-inside-string
  values: "{image: {name: a}}"
  template: "a: repo/{{ values.image }}"
  error: ["probe.yaml.j2:5"]
- id: yaml-error-names-template-line
  template: |
    {% for i in range(30) %}
    key{{ i }}: 1
    {% endfor %}
    bad: a: b
  error: ["probe.yaml.j2:8"]
- id: error-in-macro-names-macro-file
  files:
    templates/_helpers.j2: "{% macro m() %}\na: 1\nb: {{ nothing }}\n{% endmacro %}"
  template: |
    {% import "_helpers.j2" as my %}
    a: {{ my.m() }}
  error: ["_helpers.j2:3", nothing]
- id: absent-through-tilde
  values: "{tag: null}"
  template: 'a: {{ "app:" ~ values.tag }}'
  error: ["probe.yaml.j2:5"]
- id: imported-file-cannot-hold-a-release-value
  values: "{password: a}"
  files:
    templates/_helpers.j2: "{% macro m() %}{{ kept }}{% endmacro %}\n{% set kept = values.password %}"
  template: |
    {% import "_helpers.j2" as my %}
    a: {{ my.m() }}
  error: ["_helpers.j2:2"]
- id: fail-at-a-value
  values: "mode: a"
  layer: "\nmode: hard"
  template: 'a: {{ fail("unknown mode", at=values.mode) }}'
  error: ["layer.yaml:2", unknown mode]
- id: duplicate-key
  template: |
    affinity: {a: 1}
    affinity: {b: 1}
  error: [probe.yaml.j2, affinity]
- id: fail
  template: 'a: {{ fail("set image.tag") }}'
  error: ["probe.yaml.j2:5", set image.tag]
- id: values-cannot-be-mutated
  values: "{list: [1]}"
  template: "a: {{ values.list.append(2) }}"
  error: ["probe.yaml.j2:5"]
- id: no-python-internals
  template: 'a: {{ "".__class__.__name__ }}'
  error: ["probe.yaml.j2:5"]
- id: no-file-outside-chart
  files: {../outside.txt: hidden}
  template: 'a: {{ file("../outside.txt") }}'
  error: ["probe.yaml.j2:5"]
- id: no-randomness
  template: "a: {{ [1, 2, 3] | random }}"
  error: ["probe.yaml.j2:5"]
- id: endless-recursion
  template: |
    {% macro m() %}a: {{ m() }}{% endmacro %}
    a: {{ m() }}
  error: [probe.yaml.j2]
