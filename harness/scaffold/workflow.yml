# Gates the model that [tool.limegate] in pyproject.toml names.
name: limegate
on: [pull_request, workflow_dispatch]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      # List limegate in requirements.txt as you installed it: by its git URL or its wheel.
      - run: pip install -r requirements.txt
      # Stored results hold your texts, so only downloads and trained models are cached.
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: &cached |
            ~/.cache/huggingface/hub
            ~/.cache/limegate/models
            ~/.cache/limegate/datasets
          key: limegate-models-${{ hashFiles('pyproject.toml', 'requirements.txt') }}
      - uses: actions/cache/restore@v4
        with:
          path: reports/allure-history.jsonl
          key: limegate-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: limegate-history-
      - run: pytest robustness_tests --hide-texts --report-dir reports --junitxml reports/junit.xml
        env:
          LIMEGATE_TOKEN: ${{ secrets.LIMEGATE_TOKEN }}
      # The steps below also run when the model is blocked, which is when the report is read.
      - if: ${{ !cancelled() }}
        run: |
          cat reports/summary.md >> "$GITHUB_STEP_SUMMARY"
          limegate report --report-dir reports
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: limegate-report
          path: reports
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: reports/allure-history.jsonl
          key: limegate-history-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
        uses: actions/cache/save@v4
        with:
          path: *cached
          key: ${{ steps.cache.outputs.cache-primary-key }}
