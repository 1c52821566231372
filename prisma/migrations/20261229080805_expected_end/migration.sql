-- AlterTable
ALTER TABLE "Job" ADD COLUMN     "expectedEnd" TIMESTAMPTZ(3);
