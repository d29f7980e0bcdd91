# Records pROC's DeLong results: Rscript record_delong.R > delong_proc.csv
# The scores come from whole-number arithmetic, which test_delong.py repeats exactly.
suppressMessages(library(pROC))

cat("# ", R.version.string, ", pROC ", format(packageVersion("pROC")), "\n", sep = "")
cat("n,levels,auc,other_auc,low,high,low_90,high_90,z,p\n")
for (case in list(c(12, 5), c(40, 7), c(41, 1000003), c(300, 20), c(200000, 50), c(200000, 1000003))) {
  n <- case[1]
  levels <- case[2]
  i <- as.numeric(seq_len(n))
  member <- i %% 3 == 0
  noise <- function(k) ((i * i) %% 1000003 * k + i * 7919) %% 1000003 %% levels
  first <- noise(104729) + member * (levels %/% 3)
  second <- noise(104729) + noise(15485863) %/% 4 + member * (levels %/% 3)
  curves <- lapply(list(first, second), function(scores) {
    roc(member, scores, levels = c(FALSE, TRUE), direction = "<")
  })
  test <- roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)
  values <- c(
    n, levels, auc(curves[[1]]), auc(curves[[2]]),
    ci.auc(curves[[1]], method = "delong")[c(1, 3)],
    ci.auc(curves[[1]], method = "delong", conf.level = 0.9)[c(1, 3)],
    test$statistic, test$p.value
  )
  cat(paste(sprintf("%.17g", values), collapse = ","), "\n", sep = "")
}
