# Run in this folder with R 4.2, edgeR 3.40 and limma 3.54: Rscript counts.R
library(edgeR)
set.seed(2)
group <- rep(c("control", "treated"), each = 4)
means <- outer(exp(rnorm(400, 4, 2)), c(1, 2, 0.5, 1, 1.5, 0.7, 1, 3))
means[1:40, 5:8] <- means[1:40, 5:8] * 4
counts <- matrix(rnbinom(3200, mu = means, size = 20), 400, dimnames = list(paste0("g", 1:400), paste0("s", 1:8)))
write.csv(counts, "counts.csv")

kept <- calcNormFactors(DGEList(counts[filterByExpr(counts, group = group), ]))
weighted <- voom(kept, model.matrix(~group))
tested <- topTable(eBayes(lmFit(weighted)), 2, Inf, sort.by = "none")
write.csv(signif(data.frame(weighted$E, tested[c("logFC", "t", "adj.P.Val")]), 10), "voom.csv")
