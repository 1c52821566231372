-- AlterTable
ALTER TABLE "Point" ADD COLUMN     "rerunFrom" TEXT,
ADD COLUMN     "unsettled" TEXT;

-- AlterTable
ALTER TABLE "Watch" ADD COLUMN     "retryAt" TIMESTAMPTZ(3),
ADD COLUMN     "since" INTEGER NOT NULL DEFAULT 0;
