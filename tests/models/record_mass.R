# Records MASS's discriminant analyses: Rscript record_mass.R > da_mass.csv
# The data come from whole-number arithmetic, which test_discriminant_analysis.py repeats exactly.
library(MASS)

i <- 1:45
class <- factor(c(1, 1, 2, 3, 3, 3, 2, 1, 1)[i %% 9 + 1])
X <- outer(i, 1:5, function(i, j) ((i * i * 31 + i * j * j * 17 + j * 7) %% 101) / 10 * j)
X <- X + outer(as.numeric(class), 1:5, function(g, j) (g * j) %% 4 * 2)
train <- i <= 39
pca <- prcomp(X[train, ], scale. = TRUE)

cat("# ", R.version.string, ", MASS ", format(packageVersion("MASS")), "\n", sep = "")
cat("boundary,priors,n_components,p1,p2,p3,ld1,ld2\n")
for (boundary in c("linear", "quadratic")) for (priors in c("equal", "proportional")) {
  for (n in c(0, 3)) {
    Z <- if (n) predict(pca, X)[, 1:n] else X
    prior <- if (priors == "equal") rep(1 / 3, 3) else as.numeric(table(class[train])) / sum(train)
    fit <- (if (boundary == "linear") lda else qda)(Z[train, ], class[train], prior = prior)
    new <- predict(fit, Z[!train, ])
    values <- cbind(new$posterior, if (boundary == "linear") new$x else matrix(NA, 6, 2))
    rows <- apply(values, 1, function(row) paste(sprintf("%.15g", row), collapse = ","))
    cat(paste(boundary, priors, n, rows, sep = ","), sep = "\n")
  }
}
