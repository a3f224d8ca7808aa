package projections

const BatchSize = batchSize
