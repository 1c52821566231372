-- AlterEnum
ALTER TYPE "Role" ADD VALUE 'worker';

-- AlterTable
ALTER TABLE "Task" ADD COLUMN     "needsSlot" BOOLEAN NOT NULL DEFAULT true,
ADD COLUMN     "releasedAt" TIMESTAMPTZ(3),
ADD COLUMN     "releasedFor" TEXT;

-- AlterTable
ALTER TABLE "Worker" ADD COLUMN     "token" TEXT;

-- CreateIndex
CREATE INDEX "Task_workerId_idx" ON "Task"("workerId");
