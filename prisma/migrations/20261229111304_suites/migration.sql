-- AlterTable
ALTER TABLE "Point" ADD COLUMN     "unit" TEXT;

-- CreateTable
CREATE TABLE "Suite" (
    "pointId" INTEGER NOT NULL,
    "benchmarks" TEXT NOT NULL,

    CONSTRAINT "Suite_pkey" PRIMARY KEY ("pointId")
);

-- AddForeignKey
ALTER TABLE "Suite" ADD CONSTRAINT "Suite_pointId_fkey" FOREIGN KEY ("pointId") REFERENCES "Point"("id") ON DELETE CASCADE ON UPDATE CASCADE;
