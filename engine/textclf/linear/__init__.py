"""The linear models, ngram and hybrid. Only hybrid's encoder imports torch."""
