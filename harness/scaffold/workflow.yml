# Gates the model that [tool.limegate] in pyproject.toml names.
name: limegate
on:
  pull_request:
  push:  # a pull request can read only the caches that its base branch has saved
    branches: [main, master]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      # List limegate in requirements.txt as you installed it: by its git URL or its wheel.
      # The runner has no GPU, and torch's CPU build is several GB smaller than its default one.
      - run: pip install uv && uv pip install --system --torch-backend cpu -r requirements.txt
      # Stored results hold your texts, so only downloads and trained models are cached.
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: &cached |
            ~/.cache/huggingface/hub
            ~/.cache/limegate/models
            ~/.cache/limegate/datasets
          key: limegate-models-${{ hashFiles('pyproject.toml', 'requirements.txt') }}
      - uses: actions/cache/restore@v5
        with:
          path: reports/allure-history.jsonl
          key: limegate-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: limegate-history-
      - run: pytest robustness_tests --hide-texts --report-dir reports --junitxml reports/junit.xml
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          LIMEGATE_TOKEN: ${{ secrets.LIMEGATE_TOKEN }}
      # The steps below also run when the model is blocked, which is when the report is read.
      # A model can end pytest's process with the exit code 0, so the verdict's file decides too.
      - if: ${{ !cancelled() }}
        id: verdict
        run: |
          verdict=$(python -c "import json; print(json.load(open('reports/verdict.json'))['verdict'])")
          echo "verdict=$verdict" >> "$GITHUB_OUTPUT"
          test "$verdict" = released
      - if: ${{ !cancelled() }}
        run: |
          cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
          limegate report --report-dir reports
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: limegate-report
          path: reports
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: reports/allure-history.jsonl
          key: limegate-history-${{ github.run_id }}-${{ github.run_attempt }}
      # A cache is never updated, so one from a run that stopped early would lack some downloads for good.
      - if: >-
          !cancelled() && steps.cache.outputs.cache-hit != 'true'
          && (steps.verdict.outputs.verdict == 'released' || steps.verdict.outputs.verdict == 'blocked')
        uses: actions/cache/save@v5
        with:
          path: *cached
          key: ${{ steps.cache.outputs.cache-primary-key }}
